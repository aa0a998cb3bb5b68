import * as z from 'zod';

export const DEPTHS = ['none', 'mechanical', 'outline'] as const;
export const depthSchema = z.enum(DEPTHS);
export type Depth = z.infer<typeof depthSchema>;

/** Public: each is a setting's value, and the reason that its omissions give. */
export const RULE_NAMES = [
  ...([
    'lockfile',
    'generated',
    'notebook',
    'import',
    'formatting',
    'move',
    'repeat',
    'copy',
    'blank',
    'context',
  ] as const),
  ...(['deleted', 'test', 'comment'] as const),
];
export const ruleNameSchema = z.enum(RULE_NAMES);
export type RuleName = z.infer<typeof ruleNameSchema>;

export const globsSchema = z.array(z.string().min(1).max(1000)).default([]);

export const settingsSchema = z.object({
  depth: depthSchema.default('outline'),
  disabledRules: z.array(ruleNameSchema).default([]),
  alwaysShow: globsSchema,
  alwaysFold: globsSchema,
});
export type Settings = z.infer<typeof settingsSchema>;

/** Folds only what both would. */
export function narrowest(one: Settings, other: Settings): Settings {
  return {
    depth: DEPTHS.indexOf(one.depth) < DEPTHS.indexOf(other.depth) ? one.depth : other.depth,
    disabledRules: [...new Set([...one.disabledRules, ...other.disabledRules])],
    alwaysShow: [...new Set([...one.alwaysShow, ...other.alwaysShow])],
    alwaysFold: one.alwaysFold.filter((glob) => other.alwaysFold.includes(glob)),
  };
}
