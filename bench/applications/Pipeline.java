package applications;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.*;
import java.util.List;
import java.util.concurrent.Callable;

/** Netty's HTTP client and server pipelines talk to each other, with no socket between them. */
class Pipeline implements Callable<Long> {
    static class Echo extends SimpleChannelInboundHandler<FullHttpRequest> {
        protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
            var response = new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK, request.content().retain());
            response.headers().set("content-length", request.content().readableBytes())
                    .set("x-word", new QueryStringDecoder(request.uri()).parameters().get("word"));
            context.writeAndFlush(response);
        }
    }

    final List<String> words = Steady.words(4000);

    static void forward(EmbeddedChannel from, EmbeddedChannel to) {
        for (ByteBuf bytes; (bytes = from.readOutbound()) != null; ) to.writeInbound(bytes);
    }

    public Long call() {
        var server = new EmbeddedChannel(new HttpServerCodec(), new HttpObjectAggregator(1 << 16), new Echo());
        var client = new EmbeddedChannel(new HttpClientCodec(), new HttpObjectAggregator(1 << 16));
        long sum = 0;
        for (String word : words) {
            ByteBuf body = ByteBufUtil.writeUtf8(client.alloc(), word.repeat(30));
            var request = new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.POST, "/echo?word=" + word, body);
            request.headers().set("host", "example").set("accept", "*/*").set("content-length", body.readableBytes());
            client.writeOutbound(request);
            forward(client, server);
            forward(server, client);
            FullHttpResponse response = client.readInbound();
            sum += response.content().readableBytes() + response.headers().get("x-word").hashCode();
            response.release();
        }
        server.close();
        client.close();
        return sum;
    }
}
