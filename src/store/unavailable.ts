/** The database as a whole failed, so the work that met the failure is not to blame for it. */
export class DatabaseUnavailable extends Error {}
