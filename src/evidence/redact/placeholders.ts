const PLACEHOLDER = /\[redacted-\d+\]/g;

/** Whether part of the text was a secret. */
export function isRedacted(text: string): boolean {
  return text.search(PLACEHOLDER) >= 0;
}

/** Numbers the placeholders in a JSON value 1, 2, 3 by first appearance. Returns a copy. */
export function renumber<T>(value: T): T {
  const json = JSON.stringify(value);
  if (json === undefined) return value;
  const numbers = new Map<string, number>();
  return JSON.parse(
    json.replace(PLACEHOLDER, (old) => {
      if (!numbers.has(old)) numbers.set(old, numbers.size + 1);
      return `[redacted-${numbers.get(old)}]`;
    }),
  );
}
