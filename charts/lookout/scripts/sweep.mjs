import { readFileSync } from 'node:fs';

const { WEBHOOK_URL, TOKEN_FILE, BODY, JOB_NAME } = process.env;

// A scheduled Job's name ends in its minute since 1970. With that as the start, a retry is the same alert.
const scheduled = Number(/-sweep-(\d+)$/.exec(JOB_NAME)?.[1]) * 60_000;
const startsAt = new Date(Math.abs(Date.now() - scheduled) < 86_400_000 ? scheduled : Date.now());

try {
  const reply = await fetch(WEBHOOK_URL, {
    method: 'POST',
    headers: { authorization: `Bearer ${readFileSync(TOKEN_FILE, 'utf8').trim()}` },
    body: JSON.stringify({ alerts: JSON.parse(BODY).alerts.map((alert) => ({ ...alert, startsAt })) }),
    redirect: 'error',
    signal: AbortSignal.timeout(30_000),
  });
  console.log(`${WEBHOOK_URL} answered ${reply.status}: ${await reply.text()}`);
  process.exitCode = reply.ok ? 0 : 1;
} catch (error) {
  // Not the message, which may quote the header.
  console.error(`Cannot post to ${WEBHOOK_URL}: ${error.cause?.code ?? error.code ?? error.name}. Is Lookout ready?`);
  process.exitCode = 1;
}
