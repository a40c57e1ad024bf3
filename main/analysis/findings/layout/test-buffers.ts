/** Reports the buffers that a pipeline test declares otherwise than its shader does. */
import type { FindingLocation } from '../../../../shared/findings.ts';
import type { DeclarationMismatch } from '../../../../shared/pipeline.ts';
import type { Command } from '../../../trace/operations.ts';
import { originAt } from '../../../ir/origins.ts';
import { indexSource } from '../../../ir/source.ts';
import { findTest } from '../../pipeline-test.ts';
import { groupedBy } from '../kernel/examined.ts';
import { declarationLine } from '../kernels.ts';
import type { CheckContext, FindingSource } from '../source.ts';

export class TestBuffers implements FindingSource {
  constructor(private readonly context: CheckContext) {}

  visit({ operation, launch }: Command): void {
    const { catalog, ledger } = this.context;
    const test = operation.kind === 'launch' && launch === 0 && findTest(catalog.trace);
    if (!test) return;
    const kernel = catalog.kernel(operation.kernel);
    const inTest = ({ line }: DeclarationMismatch): FindingLocation => ({
      ...originAt(indexSource(test.text), line),
      source: 'test',
    });
    for (const mismatches of groupedBy(test.mismatches, ({ variable }) => variable).values()) {
      const [{ buffer, variable, slot }] = mismatches;
      ledger.add({
        kind: 'layout-mismatch',
        severity: 'warning',
        launch,
        kernel,
        buffer: buffer.id,
        variable,
        count: mismatches.length,
        locations: [...declarationLine(kernel, slot), ...mismatches.map(inTest)],
        example: () => ({ message: mismatches.map(({ message }) => message).join(' ') }),
      });
    }
  }
}
