import kotlin.properties.Delegates
import kotlinx.coroutines.*
import kotlinx.coroutines.channels.Channel

sealed interface Shape
data class Square(val side: Int) : Shape
data class Box(val width: Int, val height: Int) : Shape

val Shape.area: Int
    get() = when (this) {
        is Square -> side * side
        is Box -> width * height
    }

inline fun <reified T> Iterable<*>.countOf() = count { it is T }

fun main() = runBlocking {
    val shapes = sequence { for (size in 1..1000) yield(if (size % 3 == 0) Square(size) else Box(size, 7)) }.toList()
    var total by Delegates.observable(0L) { _, _, value -> if (value % 1000 == 0L) println("passing $value") }
    val areas = Channel<Int>(16)
    launch(Dispatchers.Default) {
        shapes.forEach { areas.send(it.area) }
        areas.close()
    }
    for (area in areas) total += area
    println("${shapes.countOf<Square>()} squares, area $total, largest ${shapes.maxBy { it.area }}")
}
