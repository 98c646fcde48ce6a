package gpubench.child.cuda;

import gpubench.device.CudaCard;
import gpubench.device.DeviceInfo;
import gpubench.device.Source;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A compiler and what it is to compile for. {@code notes} explain any fallback. */
record Toolchain(CudaCompiler compiler, String target, List<String> notes) {
  byte[] compile(Source source) {
    return compiler.compile(source, target);
  }

  boolean makesPtx() {
    return CudaCard.isPtx(target);
  }

  Toolchain withNote(String note) {
    return new Toolchain(compiler, target, Stream.concat(notes.stream(), Stream.of(note)).toList());
  }

  DeviceInfo.CompilerInfo facts() {
    return new DeviceInfo.CompilerInfo(
        compiler.name().toLowerCase(Locale.ROOT),
        compiler.version().toString(),
        compiler.path(),
        compiler.binding().orElse(null),
        target,
        makesPtx() ? "ptx" : "cubin");
  }
}
