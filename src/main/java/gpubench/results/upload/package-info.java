/** Uploads stored folders by HTTP PUT. Apart from a fleet's ssh, nothing else uses the network. */
@NullMarked
package gpubench.results.upload;

import org.jspecify.annotations.NullMarked;
