import { filePath, mapping, text } from '../values.ts';

export function runbooksSection(dir: string) {
  return mapping({
    dir: filePath(dir).describe('The folder of Markdown runbooks.'),
    commit: text.optional().describe('The commit that they come from. Default: from Git, if the folder is a checkout.'),
  });
}
