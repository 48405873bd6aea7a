# The Starlark side of the builtins. interpreter.py describes the other side.

def sum(items, start = 0):
    for item in items:
        start = start + item
    return start

def isinstance(value, kinds):
    kinds = kinds if type(kinds) == "tuple" else [kinds]
    return type(value) in ["string" if kind == str else type(kind()) for kind in kinds]

def unpack(packed):
    stack = []
    for step, data in json.decode(packed):
        if step == "plain":
            values = data
        elif step in ("int", "float"):
            values = [int(text) if step == "int" else float(text) for text in data]
        elif step in ("lists", "tuples"):
            items = stack.pop() if step == "lists" else tuple(stack.pop())
            values = [items[start:end] for start, end in zip(data, data[1:])]
        elif step == "dicts":
            columns = reversed([stack.pop() for _ in data])
            values = [{} for _ in columns[0]]
            for key, column in zip(data, columns):
                for position in range(len(values)):
                    values[position][key] = column[position]
        else:
            values = [None] * sum([len(positions) for positions in data])
            for positions in reversed(data):
                for position, value in zip(positions, stack.pop()):
                    values[position] = value
        stack.append(values)
    return stack[0][0]

def connect(python, names):
    # Python still has the last long text that it gave us, so that one is not copied back.
    held = [None]

    def bridge(name):
        def call(*args, **kwargs):
            at = list(args).index(held[0]) if held[0] and held[0] in args else None
            answer = python(json.encode([name, args if at == None else args[:at] + args[at + 1:], kwargs, at]))
            if type(answer) == "string":
                return unpack(answer)
            held[0] = answer[0]
            return answer[0] if len(answer) == 1 else dict(unpack(answer[1]), body = answer[0])

        return adapters[name](call) if name in adapters else call

    return [bridge(name) for name in names]

def only_new(call):
    def only_new(items, key = None, scope = None, first = None):
        if type(key) == "function":
            key = {"values": [key(item) for item in items]}
        return [items[position] for position in call(items, key, scope, first)]

    return only_new

def log(call):
    return lambda *values, **kwargs: call(*[str(value) for value in values], **kwargs)

adapters = {"only_new": only_new, "print": log}
