import type { ComponentProps, VNode } from 'preact';
import { navigate } from '../router.ts';

type LinkProps = Pick<ComponentProps<'a'>, 'children' | 'class' | 'title' | 'aria-current' | 'aria-label'>;

/** To another path of this page. A click with a modifier key is left to the browser. */
export function Link({ href, ...rest }: LinkProps & { href: string }): VNode {
  function follow(event: MouseEvent): void {
    if (event.button !== 0 || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(href);
  }
  return <a {...rest} href={href} onClick={follow} />;
}
