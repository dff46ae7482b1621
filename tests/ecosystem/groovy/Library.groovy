import groovy.json.JsonOutput
import groovy.json.JsonSlurper
import groovy.transform.Immutable
import groovy.transform.Memoized

trait Described {
    String describe() { "$title ($year)" }
}

@Immutable
class Book implements Described {
    String title
    int year
}

class Shelf {
    List<Book> books

    def methodMissing(String name, arguments) {
        books.findAll { it[name.substring(2).uncapitalize()] == arguments[0] }
    }
}

@Memoized
BigInteger fibonacci(int n) { n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2) }

def shelf = new Shelf(books: (1..20000).collect { new Book("Volume $it", 1900 + it * 7 % 120) })
println shelf.byYear(1984).take(3)*.describe()
println shelf.books.groupBy { it.year.intdiv(40) }.collectEntries { era, books -> [era, books.size()] }.sort()
Integer.metaClass.doubled = { -> delegate * 2 }
println((1..20000).sum { it.doubled() })
println new JsonSlurper().parseText(JsonOutput.toJson(shelf.books.take(2))).collect { it.title }
println((1..20).collect { new GroovyShell().evaluate("(1..$it).inject(1G) { product, n -> product * n }") }.last())
println fibonacci(60)
