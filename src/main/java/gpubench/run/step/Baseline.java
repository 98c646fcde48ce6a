package gpubench.run.step;

import gpubench.child.Target;
import gpubench.device.DeviceInfo;
import gpubench.pack.Pack;
import gpubench.pack.Variant;

/**
 * The point of a study with which each later point is timed in turns, as it ran on one card.
 *
 * @param point its number in the study
 * @param variant the variant of its honest kernel, tuned or pinned
 * @param peakDeviceMib the most device memory that its own run held
 */
public record Baseline(
    int point,
    Pack pack,
    int datasetMib,
    Target target,
    DeviceInfo device,
    Variant variant,
    long peakDeviceMib) {}
