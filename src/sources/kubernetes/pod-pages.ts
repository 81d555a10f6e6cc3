const lastOwner = '"blockOwnerDeletion":true}]';
const opening = `${lastOwner},"managedFields":[`;
const closing = '},"spec":{';

/**
 * A page of a list, without the `managedFields` of pods that have an owner. Nothing reads them, and they take longer
 * to parse than the rest. A bare quote is never inside a JSON string, so only structure matches. A page that is not
 * laid out as the API server lays it out stays as it is.
 */
export function lightened(page: string): string {
  if (!page.startsWith('{"kind":"PodList"')) return page;
  const kept: string[] = [];
  let from = 0;
  for (let start = page.indexOf(opening); start >= 0; start = page.indexOf(opening, from)) {
    const end = page.indexOf(closing, start);
    const dropped = page.slice(start, end);
    if (end < 0 || !dropped.endsWith('}]') || dropped.includes('"metadata":')) return page;
    kept.push(page.slice(from, start + lastOwner.length));
    from = end;
  }
  return from === 0 ? page : [...kept, page.slice(from)].join('');
}
