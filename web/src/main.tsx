import './styles/index.css';
import { render } from 'preact';
import { App } from './app.tsx';
import { resumeSession } from './session.ts';

const root = document.getElementById('app');
if (root) render(<App />, root);

void resumeSession();
addEventListener('hashchange', () => {
  if (location.hash.startsWith('#token=')) void resumeSession();
});
