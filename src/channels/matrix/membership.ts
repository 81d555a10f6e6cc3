import { z } from 'zod';
import { type Api, MatrixError, refusedWith } from './api.ts';
import type { Member } from './events.ts';

export async function whoAmI(api: Api): Promise<string> {
  return (await api(['account', 'whoami'], z.object({ user_id: z.string() }))).user_id;
}

export async function isJoined({ api, room }: Member): Promise<boolean> {
  return (await api(['joined_rooms'], z.object({ joined_rooms: z.array(z.string()) }))).joined_rooms.includes(room);
}

/** Undefined if the room has no such state. */
export async function readState<T>({ api, room }: Member, type: string, shape: z.ZodType<T>): Promise<T | undefined> {
  try {
    return await api(['rooms', room, 'state', type, ''], shape);
  } catch (error) {
    if (error instanceof MatrixError && error.details.errcode === 'M_NOT_FOUND') return undefined;
    throw error;
  }
}

export function notInRoom({ me, room }: Member): MatrixError {
  return new MatrixError(`${me} is not in the room ${room}.`, { fix: 'Invite that account, or correct room.' });
}

export function mayNotPost({ me, room }: Member): MatrixError {
  return new MatrixError(`${me} may not post in the room ${room}.`, { fix: 'Raise its power level there.' });
}

/** A homeserver would take plain text into an encrypted room, against what its members expect. */
export async function refuseEncrypted(member: Member): Promise<void> {
  if (!(await readState(member, 'm.room.encryption', z.object({})))) return;
  const fix = 'Use a room that was created without encryption.';
  throw new MatrixError(`The room ${member.room} is encrypted, which Lookout does not support.`, { fix });
}

/** Joins the room if need be, and throws unless it is one that Lookout can use. */
export async function enter(member: Member): Promise<void> {
  if (!(await isJoined(member))) {
    await member.api(['rooms', member.room, 'join'], z.object({}), { method: 'POST', json: {} }).catch((error) => {
      throw refusedWith(error, 400, 403, 404) ? notInRoom(member) : error;
    });
  }
  await refuseEncrypted(member);
}
