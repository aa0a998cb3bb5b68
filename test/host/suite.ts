/** The entry point that the extension host calls. */
export async function run() {
  const { default: Mocha } = await import('mocha');
  const mocha = new Mocha({ timeout: 60_000, color: false, failZero: true, forbidPending: true });
  mocha.suite.emit('pre-require', globalThis, 'host', mocha);
  await import('./activation.test.ts');
  await import('./command.test.ts');
  await import('./reading.test.ts');
  await import('./selections.test.ts');
  await import('./control.test.ts');
  await import('./views.test.ts');
  await import('./reviewing.test.ts');
  await import('./typing-ahead.test.ts');
  await import('./agents.test.ts');
  await import('./model.test.ts');
  const failures = await new Promise((resolve) => mocha.run(resolve));
  if (failures > 0) throw new Error(`${failures} extension host tests failed.`);
}
