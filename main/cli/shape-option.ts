import { InvalidArgumentError, Option } from 'commander';
import { parseShape } from '../../shared/shape.ts';

export function shapeOption(): Option {
  return new Option('--shape <lengths>', "the array's axes, such as 48,40 (default: the declared ones)").argParser(
    (text) => {
      const shape = parseShape(text);
      if (!shape) throw new InvalidArgumentError('Give one to eight lengths above 0, such as 48,40.');
      return shape;
    },
  );
}
