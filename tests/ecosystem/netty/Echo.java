import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.*;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.File;
import java.security.KeyStore;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.zip.CRC32;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;

/** Sends random bytes to an echo server over TLS, and prints the checksum of what comes back. */
public class Echo {
    static final char[] PASSWORD = "example".toCharArray();
    static final int MESSAGE_BYTES = 20_000;
    static final int MESSAGES = 200;
    static final int CONNECTIONS = 4;

    static class Server extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            context.writeAndFlush(message);
        }
    }

    static class Client extends SimpleChannelInboundHandler<ByteBuf> {
        final CompletableFuture<Long> result = new CompletableFuture<>();
        final CRC32 checksum = new CRC32();
        final Random random = new Random(1);
        long received;

        @Override
        public void channelActive(ChannelHandlerContext context) {
            byte[] message = new byte[MESSAGE_BYTES];
            random.nextBytes(message);
            context.writeAndFlush(context.alloc().directBuffer().writeBytes(message));
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
            received += bytes.readableBytes();
            checksum.update(bytes.nioBuffer());
            if (received == (long) MESSAGE_BYTES * MESSAGES) {
                result.complete(checksum.getValue());
                context.close();
            } else if (received % MESSAGE_BYTES == 0) {
                channelActive(context);
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            result.completeExceptionally(cause);
        }
    }

    static ChannelInitializer<Channel> secured(SslContext tls, Supplier<ChannelHandler> handler) {
        return new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
                var encryption = tls.newHandler(channel.alloc(), "127.0.0.1", 0);
                encryption.setHandshakeTimeout(5, TimeUnit.MINUTES); // the usual ten seconds are too few under stress
                channel.pipeline().addLast(encryption, handler.get());
            }
        };
    }

    static void exchange(EventLoopGroup loops, SslProvider provider, KeyStore store) throws Exception {
        var keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(store, PASSWORD);
        var trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        Channel server = new ServerBootstrap().group(loops).channel(EpollServerSocketChannel.class)
                .childHandler(secured(SslContextBuilder.forServer(keys).sslProvider(provider).build(), Server::new))
                .bind("127.0.0.1", 0).sync().channel();
        SslContext tls = SslContextBuilder.forClient().trustManager(trust).sslProvider(provider).build();
        for (int i = 0; i < CONNECTIONS; i++) {
            var client = new Client();
            new Bootstrap().group(loops).channel(EpollSocketChannel.class).handler(secured(tls, () -> client))
                    .connect(server.localAddress()).sync();
            System.out.println(provider + " connection " + i + ": " + client.result.get(5, TimeUnit.MINUTES));
        }
        server.close().sync();
    }

    public static void main(String[] arguments) throws Exception {
        KeyStore store = KeyStore.getInstance(new File("keys.p12"), PASSWORD);
        var loops = new MultiThreadIoEventLoopGroup(2, EpollIoHandler.newFactory());
        try {
            exchange(loops, SslProvider.JDK, store);
            exchange(loops, SslProvider.OPENSSL, store);
        } finally {
            loops.shutdownGracefully(0, 5, TimeUnit.SECONDS).sync();
        }
    }
}
