import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const bot = { id: 'bot' };
const refuse = (status, code, message) => ({ status, body: { object: 'error', status, code, message } });
const invalid = (message) => refuse(400, 'validation_error', message);
const missing = refuse(404, 'object_not_found', 'Could not find it. Share it with your integration.');
const list = (results, next = null) => ({ body: { object: 'list', results, next_cursor: next, has_more: !!next } });

function overLimit(value, key = '', depth = 0) {
  if (typeof value === 'string') return ['content', 'url'].includes(key) && value.length > 2000 && `${key} is too long`;
  if (!value || typeof value !== 'object') return false;
  if (Array.isArray(value) && value.length > 100) return `${key} has more than 100 items`;
  const level = depth + Number(key === 'children');
  if (level > 3) return 'children are nested too deeply';
  return Object.entries(value).reduce((found, [name, item]) => found || overLimit(item, name, level), false);
}

function blocksIn(children = []) {
  return children.reduce((sum, child) => sum + 1 + blocksIn(Object.values(child).at(-1)?.children), 0);
}

/**
 * Notion's API with its documented limits. `notion.faults` holds `{on: 'POST /v1/pages', status, after?}`, each used
 * once: with `after`, the request takes effect first. `notion.blockLimit` is a free workspace's.
 */
export async function fakeNotion() {
  const [database, source] = [randomUUID().replaceAll('-', ''), randomUUID()];
  const notion = { url: '', token: 'notion-test', database, pages: [], faults: [], requests: [], blockLimit: Infinity };
  let made = 0;

  function append(page, children = []) {
    if (made + children.length > notion.blockLimit) {
      return refuse(403, 'restricted_resource', 'This workspace has used all of its free blocks.');
    }
    made += children.length;
    for (const child of children) {
      const [type, content] = Object.entries(child).at(-1);
      const rich_text = content.rich_text.map((each) => ({ ...each, plain_text: each.text.content }));
      page.blocks.push({ id: randomUUID(), type, [type]: { rich_text }, created_by: bot, last_edited_by: bot });
    }
    return list([]);
  }

  function create({ parent, properties, children }) {
    if (parent?.data_source_id !== source) return invalid('parent.data_source_id should be a data source.');
    if (Object.keys(properties).join() !== 'Incident') return invalid('That is not a property that exists.');
    const title = properties.Incident.title.map((each) => each.text.content).join('');
    const page = { id: randomUUID(), title, in_trash: false, blocks: [] };
    const refused = append(page, children);
    if (refused.status) return refused;
    notion.pages.push(page);
    return { body: { id: page.id } };
  }

  function route(method, { pathname, searchParams }, body) {
    const [, , kind, id, rest = ''] = pathname.split('/');
    const page = notion.pages.find((each) => each.id === id);
    const start = Number(searchParams.get('start_cursor'));
    switch (`${method} ${kind} ${rest}`.trim()) {
      case 'GET users':
        return { body: bot };
      case 'GET databases':
        return id === database ? { body: { id, data_sources: [{ id: source }] } } : missing;
      case 'GET data_sources':
        return id === source
          ? { body: { properties: { Tags: { type: 'select' }, Incident: { type: 'title' } } } }
          : missing;
      case 'POST data_sources query':
        return list(notion.pages.filter((each) => !each.in_trash && each.title.includes(body.filter.title.contains)));
      case 'POST pages':
        return create(body);
      case 'GET pages':
        return page ? { body: page } : missing;
      case 'GET blocks children':
        return list(page.blocks.slice(start, start + 100), page.blocks.length > start + 100 ? `${start + 100}` : null);
      case 'PATCH blocks children':
        return page ? append(page, body.children) : missing;
      case 'DELETE blocks':
        for (const each of notion.pages) each.blocks = each.blocks.filter((block) => block.id !== id);
        return { body: { id } };
      default:
        return refuse(400, 'invalid_request_url', 'Invalid request URL.');
    }
  }

  function answer({ method, url, headers }, raw) {
    notion.requests.push(`${method} ${url}`);
    if (headers.authorization !== `Bearer ${notion.token}`) return refuse(401, 'unauthorized', 'API token is invalid.');
    if (!headers['notion-version']) return refuse(400, 'missing_version', 'Notion-Version header should be defined.');
    if (headers['notion-version'] < '2025-09-03') return invalid('Data sources need version 2025-09-03.');
    const body = raw ? JSON.parse(raw) : {};
    const tooLarge = (Buffer.byteLength(raw) > 500_000 || blocksIn(body.children) > 1000) && 'the body is too large';
    const problem = tooLarge || overLimit(body);
    if (problem) return invalid(problem);
    const at = notion.faults.findIndex(({ on }) => `${method} ${url}`.startsWith(on));
    const [fault] = at < 0 ? [] : notion.faults.splice(at, 1);
    const result = !fault || fault.after ? route(method, new URL(url, notion.url), body) : undefined;
    return fault ? refuse(fault.status, 'unavailable', 'Try later.') : result;
  }

  const server = createServer(async (request, response) => {
    const { status = 200, body } = answer(request, await text(request));
    const wait = [429, 529].includes(status) && { 'retry-after': '120' };
    response.writeHead(status, { 'content-type': 'application/json', ...wait }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  notion.url = `http://127.0.0.1:${server.address().port}`;
  return notion;
}
