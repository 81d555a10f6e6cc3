import { z } from 'zod';
import type { Api } from './api.ts';
import { unlessMissing } from './failure.ts';
import type { Pull, Pulls } from './ports.ts';
import { account, pullShape, pushRight, remarkShape } from './shapes.ts';

const RECENT_PAGES = 4;
/** Once a branch is deleted, only `label` still has its name. */
const labelled = z.array(z.looseObject({ head: z.looseObject({ label: z.string() }) }));

/** The API finds a pull request only by base and head together, and a person may have changed the base. */
async function retargeted(api: Api, at: string, branch: string): Promise<Pull | undefined> {
  for (let page = 1; page <= RECENT_PAGES; page++) {
    const answer = await unlessMissing(api('GET', `${at}/pulls?state=all&sort=recentupdate&limit=50&page=${page}`));
    const named = labelled.parse(answer?.json ?? []).filter(({ head }) => head.label === branch);
    const own = named.map((pull) => pullShape.parse(pull)).find(({ fork }) => !fork);
    if (own || !answer?.more) return own;
  }
  return undefined;
}

/** Forgejo has the same API. Neither can replace a commit safely through it, so their branches are pushed with Git. */
export function giteaPulls(api: Api, project: string): Pulls {
  const at = `/repos/${project}`;
  return {
    draftMark: { written: 'WIP: ', read: /^(WIP:|\[WIP\])\s*/i },
    async find({ branch, base }) {
      const found = await unlessMissing(api('GET', `${at}/pulls/${encodeURIComponent(base.branch)}/${branch}`));
      return found ? pullShape.parse(found.json) : retargeted(api, at, branch);
    },
    get: async (number) => pullShape.parse((await api('GET', `${at}/pulls/${number}`)).json),
    async open(page) {
      const { json, more } = await api('GET', `${at}/pulls?state=open&limit=50&page=${page}`);
      return { items: z.array(pullShape).parse(json), more };
    },
    async create({ branch, base, title, body }) {
      return pullShape.parse((await api('POST', `${at}/pulls`, { head: branch, base: base.branch, title, body })).json);
    },
    async describe(number, title, body) {
      await api('PATCH', `${at}/pulls/${number}`, { title, body });
    },
    self: async () => account.parse((await api('GET', '/user')).json).login,
    async remarks(number, page) {
      const { json, more } = await api('GET', `${at}/issues/${number}/comments?page=${page}`);
      return { items: z.array(remarkShape).parse(json), more };
    },
    async addRemark(number, body) {
      await api('POST', `${at}/issues/${number}/comments`, { body });
    },
    async editRemark(_number, id, body) {
      await api('PATCH', `${at}/issues/comments/${id}`, { body });
    },
    mayPush: async () => pushRight.parse((await api('GET', at)).json),
  };
}
