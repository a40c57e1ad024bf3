import { UserError } from '../../shared/errors.ts';
import { nameOf } from '../../shared/format.ts';
import type { Catalog } from '../trace/catalog.ts';
import { kernelName } from '../trace/describe.ts';
import { objectRef } from '../trace/objects.ts';
import { orShaderError, ShaderError } from '../ir/error.ts';
import { lowerKernel } from '../ir/lowered/lower.ts';
import type { Program } from '../ir/lowered/program.ts';
import { needsDrawing, type Survey } from './survey.ts';

export function loweredProgram(catalog: Catalog, kernel: number): Program | ShaderError {
  const typed = catalog.typedKernel(kernel);
  return typed instanceof ShaderError ? typed : orShaderError(() => lowerKernel(typed));
}

/** What an image gave a texture is not in the trace, which matters unless it is only drawn. */
export function missingImages(catalog: Catalog, survey: Survey): string[] {
  return [...survey.imported]
    .filter((id) => survey.computedOn.has(id) || needsDrawing(survey))
    .map((id) => `texture ${nameOf(objectRef(catalog.trace, id))} was filled from an image, which is not in the trace`);
}

/** The same for a backend that cannot draw, with what render passes would have drawn for other commands. */
export function missingDrawings(catalog: Catalog, survey: Survey): string[] {
  const drawn = [...survey.drawnOn]
    .filter((id) => survey.computedOn.has(id))
    .map((id) => `a render pass draws to ${nameOf(objectRef(catalog.trace, id))}, which other commands use`);
  return [...missingImages(catalog, survey), ...drawn];
}

export function cannotRun(where: string, problems: readonly string[]): UserError {
  const list = [...new Set(problems)].map((problem) => `- ${problem.replaceAll('\n', '\n  ')}`);
  return new UserError(`This cannot run on ${where}:\n${list.join('\n')}`);
}

/**
 * Every kernel of a plan, for a backend that compiles them itself and cannot draw. Render passes are left out as long as
 * nothing else uses what they draw.
 *
 * @throws UserError that lists whatever stands in the way, with the backend's own `problems`.
 */
export function loweredPrograms(
  catalog: Catalog,
  survey: Survey,
  backend: string,
  problems: readonly string[],
): Map<number, Program> {
  const programs = new Map<number, Program>();
  const all = [...problems, ...missingDrawings(catalog, survey)];
  for (const { kernel } of survey.launches) {
    const program = loweredProgram(catalog, kernel);
    if (program instanceof ShaderError) all.push(`${kernelName(catalog, kernel)}: ${program.message}`);
    else programs.set(kernel, program);
  }
  if (all.length > 0) throw cannotRun(`the ${backend} backend`, all);
  return programs;
}
