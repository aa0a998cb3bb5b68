const OURS: Readonly<Record<string, string>> = { claude: 'claude-code', 'github-copilot': 'copilot' };

/** Another tool's name for an agent, as our sessions have it. */
export function agentNamed(name: string): string {
  const plain = name.trim().toLowerCase().replace(/\W+/g, '-').slice(0, 40);
  return (Object.hasOwn(OURS, plain) ? OURS[plain] : plain) || 'agent';
}

export function namesOfAgent(agent: string): string[] {
  return [agent, ...Object.keys(OURS).filter((name) => OURS[name] === agent)];
}
