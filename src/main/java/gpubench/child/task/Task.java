package gpubench.child.task;

import gpubench.child.DeviceContext;

/**
 * One piece of work for the child. A task is a record of plain data. The parent makes it and passes
 * it to {@code Bench.call}, it travels as JSON, and {@link #run} runs in the child. Its result
 * travels back as JSON, and so does an exception.
 *
 * <pre>{@code
 * public record CountKernels(PackHandle pack) implements Task<Integer> {
 *   public Integer run(DeviceContext context) {
 *     return context.loaded(pack).programs().size();
 *   }
 * }
 * }</pre>
 */
public interface Task<T> {
  T run(DeviceContext context);

  /** A task with no result. */
  interface Action extends Task<Boolean> {
    void perform(DeviceContext context);

    @Override
    default Boolean run(DeviceContext context) {
      perform(context);
      return true;
    }
  }

  /** Marks a task that later ones build on, so that a replacement child must run it again. */
  interface PackSetup {
    PackHandle pack();
  }
}
