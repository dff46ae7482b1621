#!/usr/bin/env bash
# -Dcom.sun.management.jmxremote starts the JMX agent, which a client then reads beans from.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

cat >Client.java <<'JAVA'
import javax.management.ObjectName;
import javax.management.remote.*;

public class Client {
    public static void main(String[] arguments) throws Exception {
        if (arguments.length == 0) {
            System.out.println(new java.net.ServerSocket(0, 1, java.net.InetAddress.getLoopbackAddress()).getLocalPort());
            return;
        }
        var address = new JMXServiceURL("service:jmx:rmi:///jndi/rmi://127.0.0.1:" + arguments[0] + "/jmxrmi");
        try (var connector = JMXConnectorFactory.connect(address)) {
            System.out.println(connector.getMBeanServerConnection().getAttribute(new ObjectName("java.lang:type=Runtime"), "VmName"));
        }
    }
}
JAVA
"$javac" Client.java
port=$("$java" Client)
expect 0 "Reprise for OpenJDK" "$java" -Djava.rmi.server.hostname=127.0.0.1 \
    -Dcom.sun.management.jmxremote.{port="$port",host=127.0.0.1,authenticate=false,ssl=false} Client "$port"
expect 1 "Invalid com.sun.management.jmxremote.port number" "$java" -Dcom.sun.management.jmxremote.port=none Client
