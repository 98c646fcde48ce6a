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

  /**
   * How long to time: that many seconds, or until the rate is known to within {@code precision}.
   */
public   record Length(double seconds, @Nullable Double precision) {}
