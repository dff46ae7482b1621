/*
 * A line is a ring of waiters. The first of each line is also a node of the queue's tree, in which the
 * successive bits of the object's hash choose the way down. So queueing allocates nothing.
 */
#include "sync/monitor_queue.h"

#include "heap/heap.h"

constexpr uint32_t QUEUE_COUNT = 1024;

static MonitorQueue queues[QUEUE_COUNT];

MonitorQueue *monitor_queue_of(Thread *thread, Object *object)
{
    return &queues[(uint32_t)heap_identity_hash(thread, object) % QUEUE_COUNT];
}

/* The link to the line's first waiter, or the null one where that belongs. */
static ThreadSync **find_line(MonitorQueue *queue, const Object *object, QueuePlace place)
{
    uint32_t hash = atomic_load_explicit(&object->status, memory_order_relaxed) >> STATUS_HASH_SHIFT;
    ThreadSync **link = &queue->root;
    for (uint32_t path = hash / QUEUE_COUNT; *link; path /= 2) {
        if ((*link)->place == place && handle_get((*link)->monitor) == object)
            break;
        link = &(*link)->branches[path % 2];
    }
    return link;
}

ThreadSync *monitor_queue_first(MonitorQueue *queue, const Object *object, QueuePlace place)
{
    return *find_line(queue, object, place);
}

/* Null if the node is a leaf itself. The path to a leaf leads through the node, so it can stand in for it. */
static ThreadSync *detach_leaf_below(ThreadSync *node)
{
    ThreadSync **link = nullptr;
    for (; node->branches[0] || node->branches[1]; node = *link)
        link = &node->branches[!node->branches[0]];
    if (!link)
        return nullptr;
    *link = nullptr;
    return node;
}

static void leave_line(ThreadSync **line, ThreadSync *waiter)
{
    if (*line == waiter) {
        *line = monitor_queue_is_alone(waiter) ? detach_leaf_below(waiter) : waiter->next;
        if (*line) {
            (*line)->branches[0] = waiter->branches[0];
            (*line)->branches[1] = waiter->branches[1];
        }
    }
    waiter->previous->next = waiter->next;
    waiter->next->previous = waiter->previous;
}

static void join_line(ThreadSync **line, ThreadSync *waiter)
{
    if (!*line) {
        waiter->branches[0] = waiter->branches[1] = nullptr;
        *line = waiter->next = waiter->previous = waiter;
        return;
    }
    waiter->next = *line;
    waiter->previous = (*line)->previous;
    waiter->previous->next = waiter;
    (*line)->previous = waiter;
}

void monitor_queue_move(MonitorQueue *queue, ThreadSync *waiter, QueuePlace place)
{
    const Object *object = handle_get(waiter->monitor);
    if (waiter->place != QUEUED_NOWHERE)
        leave_line(find_line(queue, object, waiter->place), waiter);
    if (place != QUEUED_NOWHERE)
        join_line(find_line(queue, object, place), waiter);
    waiter->place = place;
}
