const advisory = /\b(?:CVE|GO|PYSEC|RUSTSEC)-\d{4}-\d{1,8}\b|\bGHSA(?:-[a-z\d]{4}){3}\b/gi;

/** Without link targets and emphasis. No pattern here passes its own opening sign, which keeps them linear. */
export function plain(markdown: string): string {
  return markdown
    .replace(/\[([^[\]]*)\]\([^()]*\)/g, '$1')
    .replace(/<\/?(?:details|summary|b|strong|em|p|br|a|img|code|samp|li|ul|h\d)\b[^<>]*>|\*\*|`/g, '')
    .replace(/\\(?=[^a-zA-Z\d\s])/g, '')
    .trim();
}

/** Also those that are only in a link's target. */
export function advisoryIds(markdown: string): string[] {
  const ids = (markdown.match(advisory) ?? []).map((id) => id.toLowerCase().replace(/^\w+/, (it) => it.toUpperCase()));
  return [...new Set(ids)];
}
