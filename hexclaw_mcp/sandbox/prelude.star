# The Starlark side of the builtins. interpreter.py describes the other side.

def sum(items, start = 0):
    for item in items:
        start = start + item
    return start

def isinstance(value, kinds):
    kinds = kinds if type(kinds) == "tuple" else [kinds]
    return type(value) in ["string" if kind == str else type(kind()) for kind in kinds]

def connect(python, names):
    # Python still has the last long text that it gave us, so that one is not copied back.
    held = [None]

    def bridge(name):
        def call(*args, **kwargs):
            at = list(args).index(held[0]) if held[0] and held[0] in args else None
            form, value = python(name, args if at == None else args[:at] + args[at + 1:], kwargs, at)
            if form == "json":
                return json.decode(value)
            if form == "text":
                held[0] = value
            elif form == "response":
                held[0] = value["body"]
            return value

        return adapters[name](call) if name in adapters else call

    return [bridge(name) for name in names]

def only_new(call):
    def only_new(items, key = None, scope = None, first = None):
        if type(key) == "function":
            key = {"values": [key(item) for item in items]}
        return [items[position] for position in call(items, key, scope, first)]

    return only_new

def re_findall(call):
    def re_findall(*args, **kwargs):
        found = call(*args, **kwargs)
        return [tuple(groups) for groups in found] if found and type(found[0]) == "list" else found

    return re_findall

def log(call):
    return lambda *values, **kwargs: call(*[str(value) for value in values], **kwargs)

adapters = {"only_new": only_new, "re_findall": re_findall, "print": log}
