package gpubench.child;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** One line to the child: a method of {@link Bench}, by name. */
record Call(String method, List<JsonNode> arguments) {}
