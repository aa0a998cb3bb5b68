// An app in a process of its own, for a test to kill. It sends one message to the first session, and never saves a delta.
import { ByoaApp } from '../../../src/features/agents/byoa/app.ts';

async function open(folder) {
  const app = await ByoaApp.start({
    folder,
    app: { id: 'abridge-shop', name: 'Abridge' },
    account: null,
    confirm: async () => true,
    serveTools: async () => Response.json({ result: { tools: [] } }),
    onProblem: console.error,
    timing: { slowDownMs: 0, saveEveryMs: 3_600_000 },
  });
  const listening = app.onDidChange(() => {
    const session = app.connections()[0]?.sessions[0];
    if (!session) return;
    listening.dispose();
    void app.send(session.id, { id: 'asked', text: 'Why?', from: 'Ada', context: null });
  });
  process.stdout.write(app.origin);
}

void open(process.argv[2]);
