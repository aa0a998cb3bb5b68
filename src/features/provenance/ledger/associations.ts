// Counts which files are read together. That says nothing about why they are.
import { getOrCreate, groupBy } from '../../../core/common/collections.ts';
import { compareText, getAgentKey, isRecordedExposure, joinKey, type Observation } from './event.ts';

export interface Association {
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
  readonly files: FileNode[];
  lastStep: number;
}

interface FileNode {
  readonly path: string;
  readonly index: number;
  /** The indexes in each sample's `steps` at which the file was read. */
  readonly stepIndexes: Map<Sample, number[]>;
}

export function compareStrength(a: Association, b: Association): number {
  return b.support - a.support || b.lift - a.lift || compareText(a.source, b.source) || compareText(a.target, b.target);
}

export class Associations {
  private readonly samples = new Map<string, Sample>();
  private readonly files = new Map<string, FileNode>();

  /** Each agent's events must come in their order. */
  add(events: Iterable<Observation>): void {
    for (const event of events) {
      if (event.data.kind !== 'read' || !isRecordedExposure(event.data)) continue;
      const { path } = event.data;
      const key = joinKey(getAgentKey(event), event.model, event.epoch);
      const sample = getOrCreate(this.samples, key, () => ({
        task: event.task_id,
        steps: [],
        files: [],
        lastStep: -1,
      }));
      const file = getOrCreate(this.files, path, () => ({ path, index: this.files.size, stepIndexes: new Map() }));
      if (event.step !== sample.lastStep) sample.steps.push(new Set());
      sample.lastStep = event.step;
      sample.steps.at(-1)?.add(file);
      if (!file.stepIndexes.has(sample)) sample.files.push(file);
      getOrCreate(file.stepIndexes, sample, () => []).push(sample.steps.length - 1);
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

  /** Returns the strongest edges first. Only those that are returned are computed in full. */
  edgesFrom(path: string, minSupport: number, max = Infinity): Association[] {
    const source = this.files.get(path);
    if (!source || source.stepIndexes.size < minSupport) return [];
    const supports = new Uint32Array(this.files.size);
    const getSupport = ({ index }: FileNode): number => supports[index] ?? 0;
    const targets: FileNode[] = [];
    for (const sample of source.stepIndexes.keys()) {
      for (const file of sample.files) {
        supports[file.index] = getSupport(file) + 1;
        if (getSupport(file) === minSupport && file !== source) targets.push(file);
      }
    }
    // With one source and equal support, the rarer target has the higher lift.
    return targets
      .sort(
        (a, b) =>
          getSupport(b) - getSupport(a) || a.stepIndexes.size - b.stepIndexes.size || compareText(a.path, b.path),
      )
      .slice(0, max)
      .map((target) => this.edge(source, target));
  }

  private edge(source: FileNode, target: FileNode): Association {
    const shared = [...source.stepIndexes].filter(([sample]) => target.stepIndexes.has(sample));
    const following = shared.filter(([{ steps }, stepIndexes]) =>
      stepIndexes.some((index) => steps[index + 1]?.has(target)),
    );
    const support = shared.length;
    const sources = source.stepIndexes.size;
    const targets = target.stepIndexes.size;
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
