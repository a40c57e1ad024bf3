// Launches a kernel, draws a progress bar, and fails.
await import('./doubling.mjs');
process.stdout.write('step 1 of 3\rstep 2 of 3\rstep 3 of 3\n');
console.error('the sums are wrong');
process.exitCode = 1;
