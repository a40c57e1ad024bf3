import { listCudaDevices } from '../../main/drivers/cuda/libcuda.ts';
import { messageOf } from '../../shared/errors.ts';

/** If not, says that `what` is skipped, and why. */
export function hasCuda(what: string): boolean {
  try {
    listCudaDevices();
    return true;
  } catch (error) {
    console.log(`\n${what}: skipped. ${messageOf(error)}`);
    return false;
  }
}
