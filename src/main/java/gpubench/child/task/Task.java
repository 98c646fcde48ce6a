package gpubench.child.task;

/** One call into the child: a record of plain data, which travels as JSON and runs there. */
public interface Task<T> {
  T run(DeviceContext context);

  /** A call with no result. */
  interface Action extends Task<Boolean> {
    void perform(DeviceContext context);

    @Override
    default Boolean run(DeviceContext context) {
      perform(context);
      return true;
    }
  }
}
