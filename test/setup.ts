import fc from 'fast-check';

// Property tests are seeded, so a failure repeats. FC_SEED explores other inputs.
fc.configureGlobal({ seed: Number(process.env.FC_SEED ?? 1) });
