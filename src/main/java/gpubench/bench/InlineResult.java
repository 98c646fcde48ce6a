package gpubench.bench;

import gpubench.device.Binding;
import gpubench.device.Device;
import gpubench.device.DeviceChoice;
import gpubench.device.DeviceInfo;
import gpubench.device.Lane;
import gpubench.pack.Pack;
import gpubench.pack.Variant;
import gpubench.stats.Statistics;
import gpubench.stats.TimeSeries;
import gpubench.telemetry.Telemetry;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

  /** Both rates, or in place of the inline one what was wrong with its hashes. */
public   record InlineResult(Rate honest, @Nullable Rate inline, @Nullable String wrong) {}
