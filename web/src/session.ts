import type { Session } from '../../src/domain/views.ts';
import { type ApiError, send, sessionPath, standing } from './api.ts';
import { navigate } from './router.ts';

export async function signIn(token: string): Promise<void> {
  await send('POST', sessionPath, { token });
  const session = await send<Session>('GET', sessionPath).catch((error: ApiError) => {
    throw error.status === 401
      ? new Error('The browser did not keep the cookie. Allow cookies, and use HTTPS.')
      : error;
  });
  standing.set({ state: 'in', session });
}

export async function signOut(): Promise<void> {
  await send('DELETE', sessionPath);
  standing.set({ state: 'out' });
}

/** Trades a token in the address for the cookie, or else asks whether the cookie still holds. */
export async function resumeSession(): Promise<void> {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token) {
    navigate(location.pathname + location.search, { replace: true });
    return signIn(token).catch(({ message }: Error) => standing.set({ state: 'out', notice: message }));
  }
  try {
    standing.set({ state: 'in', session: await send<Session>('GET', sessionPath) });
  } catch (cause) {
    const error = cause as ApiError;
    standing.set(error.status === 401 ? { state: 'out' } : { state: 'unknown', error });
  }
}
