import java.util.Map;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** The limits of a managed cluster, for topics whose names start with "capped". */
public class Caps implements CreateTopicPolicy {
    private static final Map<String, long[]> RANGES = Map.of(
        "max.message.bytes", new long[] {0, 2_097_164},
        "retention.ms", new long[] {0, 604_800_000},
        "delete.retention.ms", new long[] {0, 60_566_400_000L},
        "segment.ms", new long[] {14_400_000, Long.MAX_VALUE});

    public void validate(RequestMetadata request) {
        if (!request.topic().startsWith("capped")) return;
        request.configs().forEach((name, value) -> {
            long[] range = RANGES.get(name);
            if (range != null && (Long.parseLong(value) < range[0] || Long.parseLong(value) > range[1]))
                throw new PolicyViolationException(name + " is out of range");
        });
    }

    public void configure(Map<String, ?> configs) {}

    public void close() {}
}
