/**
 * The health check of one card. The child returns what it found as plain records, {@link
 * gpubench.results.health.HealthRules} judges each of them, and {@link
 * gpubench.results.health.Health} draws the verdict.
 */
@NullMarked
package gpubench.results.health;

import org.jspecify.annotations.NullMarked;
