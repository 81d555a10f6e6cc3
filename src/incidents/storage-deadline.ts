/** Short enough that Alertmanager gets a 503 and tries again, well before its own time runs out. */
const deadlineMs = 5000;

/** Rejects if the database has not answered in time. The work itself is not cancelled, and may still be stored. */
export function withinStorageDeadline<T>(work: Promise<T>, ms = deadlineMs): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`The database did not answer within ${ms / 1000} s.`)), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
