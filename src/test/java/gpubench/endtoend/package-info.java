/**
 * End-to-end tests. They run gpubench as a user would, against real OpenCL runtimes, real compilers
 * and a simulated CUDA driver.
 */
package gpubench.endtoend;
