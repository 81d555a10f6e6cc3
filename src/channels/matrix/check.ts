import { z } from 'zod';
import type { Check } from '../../domain/checks.ts';
import { messageOf } from '../../domain/errors.ts';
import type { HttpService } from '../../domain/http.ts';
import { lenient, MatrixError, matrixApi } from './api.ts';
import type { Member } from './events.ts';
import { isJoined, notInRoom, readState, refuseEncrypted, whoAmI } from './membership.ts';
import { sync } from './sync.ts';

const levels = lenient(z.record(z.string(), z.number()));
const level = lenient(z.number());
const powerLevels = z.object({ users: levels, users_default: level, events: levels, events_default: level });

async function ranksTooLow(member: Member): Promise<boolean> {
  const power = await readState(member, 'm.room.power_levels', powerLevels);
  const needed = power?.events?.['m.room.message'] ?? power?.events_default ?? 0;
  return (power?.users?.[member.me] ?? power?.users_default ?? 0) < needed;
}

async function standing(member: Member): Promise<Omit<Check, 'name'>> {
  const { me, room } = member;
  if (!(await isJoined(member))) {
    if (!(await sync(member)).rooms?.invite?.[room]) throw notInRoom(member);
    const fix = 'lookout serve joins it by itself. Check again after that.';
    return { status: 'warning', detail: `${me} is invited to the room ${room}, and has not joined yet.`, fix };
  }
  await refuseEncrypted(member);
  // A warning only: in newer rooms a creator has every right without being listed.
  if (await ranksTooLow(member)) {
    const detail = `${me} is listed with too low a power level to post in the room ${room}.`;
    return { status: 'warning', detail, fix: 'Raise its power level there.' };
  }
  return { status: 'ok', detail: `${me} is in the room ${room}, which is not encrypted. Nothing was posted.` };
}

/** Only reads: it neither joins nor posts. It never rejects. */
export async function checkMatrix(name: string, room: string, open: () => HttpService): Promise<Check> {
  let http: HttpService | undefined;
  try {
    http = open();
    const api = matrixApi(http, new AbortController().signal);
    return { name, ...(await standing({ api, room, me: await whoAmI(api) })) };
  } catch (error) {
    const failed: Check = { name, status: 'failed', detail: messageOf(error) };
    if (!(error instanceof MatrixError)) return failed;
    return { ...failed, fix: error.details.fix ?? "Check url, the network and the homeserver's log." };
  } finally {
    http?.close();
  }
}
