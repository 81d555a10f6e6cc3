import { secret } from '../secret.ts';
import { filePath, httpUrl, mapping, reject, text, timeLimit } from '../values.ts';

/** People paste the database's link, whose query holds the id of a view. */
const databaseId = text.transform((value, context) => {
  const id = /([\da-f]{32})\/?$/i.exec(value.trim().split(/[?#]/)[0]?.replaceAll('-', '') ?? '')?.[1];
  return id?.toLowerCase() ?? reject(context, "must be a Notion database's id of 32 hex digits, or its link.");
});

export function postmortemsSection(dir: string) {
  const notion = mapping({
    token: secret(dir).describe("An internal integration's secret."),
    database: databaseId.describe('The id or link of a database that is shared with the integration.'),
    url: httpUrl.default('https://api.notion.com').describe("Where Notion's API listens."),
    timeout: timeLimit.prefault('30s').describe('How long one request may take.'),
  });
  return mapping({
    dir: filePath(dir).optional().describe('A folder for one Markdown file an incident.'),
    notion: notion.optional().describe('A Notion database for one page an incident.'),
  });
}
