package gpubench.device;

/** The user's --binding: how Java calls the drivers' C functions. */
public enum BindingName {
  /** Java's own foreign function API, which needs no native code of gpubench's. */
  PANAMA,
  /** The JNI libraries JCuda and JOCL. */
  JNI
}
