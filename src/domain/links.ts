/** What a link's URL template may name, each in braces. */
export const placeholders = [
  'incident',
  'cluster',
  'namespace',
  'kind',
  'name',
  'app',
  'commit',
  'from',
  'to',
  'fromIso',
  'toIso',
] as const;

export type Placeholder = (typeof placeholders)[number];

/** Other braces, such as those of JSON in a query, are part of the address. */
export const placeholderPattern = /\{([\w.-]+)\}/g;

export interface LinkSettings {
  links: readonly { text: string; url: string; clusters?: readonly string[] | undefined }[];
  publicUrl?: string | undefined;
  repositories: readonly { name: string; url: string }[];
}
