// Which files are read together. It says nothing of why.
import { groupBy } from '../../../core/common/collections.ts';
import { agentKeyOf, byText, isRecordedExposure, keyOf, type Observation } from './observation.ts';

export interface Edge {
  readonly source: string;
  readonly target: string;
  readonly support: number;
  readonly distinct_tasks: number;
  readonly source_samples: number;
  readonly target_samples: number;
  readonly conditional_probability: number;
  readonly jaccard: number;
  readonly lift: number;
  readonly next_step_support: number;
  readonly next_step_probability: number;
}

/** One run, agent, session, model and epoch. */
interface Sample {
  readonly task: string;
  /** The files of each step that read any. */
  readonly steps: Set<FileNode>[];
  lastStep: number;
}

interface FileNode {
  readonly path: string;
  readonly index: number;
  /** The places in each sample's `steps` at which it was read. */
  readonly places: Map<Sample, number[]>;
}

export function byStrength(a: Edge, b: Edge): number {
  return b.support - a.support || b.lift - a.lift || byText(a.source, b.source) || byText(a.target, b.target);
}

export class Associations {
  private readonly samples = new Map<string, Sample>();
  private readonly files = new Map<string, FileNode>();
  private readonly filesOfSample = new Map<Sample, FileNode[]>();

  /** Each agent's events must come in their order. */
  add(events: Iterable<Observation>): void {
    for (const event of events) {
      if (event.data.kind !== 'read' || !isRecordedExposure(event.data)) continue;
      const { path } = event.data;
      const sample = ensured(this.samples, keyOf(agentKeyOf(event), event.model, event.epoch), () => ({
        task: event.task_id,
        steps: [],
        lastStep: -1,
      }));
      const file = ensured(this.files, path, () => ({
        path,
        index: this.files.size,
        places: new Map<Sample, number[]>(),
      }));
      if (event.step !== sample.lastStep) sample.steps.push(new Set());
      sample.lastStep = event.step;
      sample.steps.at(-1)?.add(file);
      if (!file.places.has(sample)) ensured(this.filesOfSample, sample, () => []).push(file);
      ensured(file.places, sample, () => []).push(sample.steps.length - 1);
    }
  }

  get paths(): string[] {
    return [...this.files.keys()];
  }

  get sampleCount(): number {
    return this.samples.size;
  }

  get taskCount(): number {
    return groupBy(this.samples.values(), ({ task }) => task).size;
  }

  /** Strongest first. Only those that are returned are worked out in full. */
  edgesFrom(path: string, minSupport: number, most = Infinity): Edge[] {
    const source = this.files.get(path);
    if (!source || source.places.size < minSupport) return [];
    const supports = new Uint32Array(this.files.size);
    const supportOf = ({ index }: FileNode): number => supports[index] ?? 0;
    const targets: FileNode[] = [];
    for (const sample of source.places.keys()) {
      for (const file of this.filesOfSample.get(sample) ?? []) {
        supports[file.index] = supportOf(file) + 1;
        if (supportOf(file) === minSupport && file !== source) targets.push(file);
      }
    }
    // With one source and equal support, the rarer target has the higher lift.
    return targets
      .sort((a, b) => supportOf(b) - supportOf(a) || a.places.size - b.places.size || byText(a.path, b.path))
      .slice(0, most)
      .map((target) => this.edge(source, target));
  }

  private edge(source: FileNode, target: FileNode): Edge {
    const shared = [...source.places].filter(([sample]) => target.places.has(sample));
    const following = shared.filter(([{ steps }, places]) => places.some((place) => steps[place + 1]?.has(target)));
    const [support, sources, targets] = [shared.length, source.places.size, target.places.size];
    return {
      source: source.path,
      target: target.path,
      support,
      distinct_tasks: new Set(shared.map(([{ task }]) => task)).size,
      source_samples: sources,
      target_samples: targets,
      conditional_probability: support / sources,
      jaccard: support / (sources + targets - support),
      lift: (support * this.samples.size) / (sources * targets),
      next_step_support: following.length,
      next_step_probability: following.length / sources,
    };
  }
}

function ensured<Key, Value>(map: Map<Key, Value>, key: Key, create: () => NoInfer<Value>): Value {
  const known = map.get(key);
  if (known !== undefined) return known;
  const value = create();
  map.set(key, value);
  return value;
}
