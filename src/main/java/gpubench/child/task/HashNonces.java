package gpubench.child.task;

import gpubench.child.DeviceContext;
import gpubench.child.kernel.HashKernel;
import gpubench.child.output.KernelOutput;
import gpubench.pack.recipe.Role;
import java.util.List;

/** Gives the hashes of consecutive nonces, as the kernel computes them. No gate comes first. */
public record HashNonces(
    PackHandle pack, Role role, int datasetMib, String header, long firstNonce, int count)
    implements Task<List<String>> {

  @Override
  public List<String> run(DeviceContext context) {
    HashKernel kernel = context.loaded(pack).kernel(role);
    return KernelOutput.of(kernel, datasetMib).hashes(header, firstNonce, count);
  }
}
