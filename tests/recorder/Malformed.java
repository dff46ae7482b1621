import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;

/** Sends an attach socket its second argument, with '|' for the terminator, and prints the reply. */
public class Malformed {
    public static void main(String[] arguments) throws Exception {
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(arguments[0]))) {
            channel.write(ByteBuffer.wrap(arguments[1].replace('|', '\0').getBytes()));
            channel.shutdownOutput();
            Channels.newInputStream(channel).transferTo(System.out);
        }
    }
}
