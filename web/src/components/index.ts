export { Badge, type Tone } from './badge.tsx';
export { Card } from './card.tsx';
export { CopyButton } from './copy-button.tsx';
export { Link } from './link.tsx';
export { Empty, Failure, Loading } from './states.tsx';
export { Time } from './time.tsx';
