package gpubench.device;

/** A driver's object. Only the binding that made it can look inside. */
public interface Handle {}
