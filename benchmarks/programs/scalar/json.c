/* Parses a made-up JSON document into a tree by recursive descent, and walks the tree. */
#include "../common.h"

enum { CAPACITY = 1 << 21, RECORDS = EASED(2500), ROUNDS = SCALED(200) };

typedef enum { NOTHING, BOOLEAN, NUMBER, STRING, ARRAY, OBJECT } Kind;

typedef struct {
    const char *start;
    size_t length;
} Text;

typedef struct Node {
    Kind kind;
    Text key;
    struct Node *next;
    union {
        double number;
        Text string;
        struct Node *first;
    } as;
} Node;

typedef struct {
    const char *at;
    Node *free_node;
    char *free_text;
} Parser;

static char peek(Parser *parser) {
    while (*parser->at == ' ' || *parser->at == '\n' || *parser->at == '\t')
        parser->at++;
    return *parser->at;
}

static int accept(Parser *parser, char wanted) {
    if (peek(parser) != wanted)
        return 0;
    parser->at++;
    return 1;
}

static int is_digit(char c) {
    return c >= '0' && c <= '9';
}

static Text parse_string(Parser *parser) {
    require(accept(parser, '"'), "expected a string");
    const char *start = parser->free_text;
    for (char c; (c = *parser->at++) != '"'; *parser->free_text++ = c) {
        require(c != '\0', "the string does not end");
        if (c == '\\') {
            c = *parser->at++;
            c = c == 'n' ? '\n' : c == 't' ? '\t' : c;
        }
    }
    return (Text){start, (size_t)(parser->free_text - start)};
}

static double parse_number(Parser *parser) {
    double sign = accept(parser, '-') ? -1 : 1;
    long digits = 0, scale = 1;
    require(is_digit(*parser->at), "expected a value");
    while (is_digit(*parser->at))
        digits = digits * 10 + (*parser->at++ - '0');
    if (*parser->at == '.')
        for (parser->at++; is_digit(*parser->at); scale *= 10)
            digits = digits * 10 + (*parser->at++ - '0');
    return sign * (double)digits / (double)scale;
}

static void parse_word(Parser *parser, const char *word) {
    while (*word)
        require(*parser->at++ == *word++, "unknown word");
}

static Node *parse_value(Parser *parser);

static Node *parse_members(Parser *parser, char closer) {
    Node *first = NULL, **link = &first;
    parser->at++;
    if (accept(parser, closer))
        return NULL;
    do {
        Text key = {"", 0};
        if (closer == '}') {
            key = parse_string(parser);
            require(accept(parser, ':'), "expected a colon");
        }
        *link = parse_value(parser);
        (*link)->key = key;
        link = &(*link)->next;
    } while (accept(parser, ','));
    require(accept(parser, closer), "expected a comma");
    return first;
}

static Node *parse_value(Parser *parser) {
    Node *node = parser->free_node++;
    char c = peek(parser);
    switch (c) {
    case '{':
        *node = (Node){OBJECT, .as.first = parse_members(parser, '}')};
        break;
    case '[':
        *node = (Node){ARRAY, .as.first = parse_members(parser, ']')};
        break;
    case '"':
        *node = (Node){STRING, .as.string = parse_string(parser)};
        break;
    case 't':
    case 'f':
        parse_word(parser, c == 't' ? "true" : "false");
        *node = (Node){BOOLEAN, .as.number = c == 't'};
        break;
    case 'n':
        parse_word(parser, "null");
        *node = (Node){.kind = NOTHING};
        break;
    default:
        *node = (Node){NUMBER, .as.number = parse_number(parser)};
    }
    return node;
}

static double weigh(const Node *node) {
    double weight = (double)node->key.length;
    if (node->kind == NUMBER || node->kind == BOOLEAN)
        return weight + node->as.number;
    if (node->kind == STRING)
        return weight + node->as.string.start[node->as.string.length / 2];
    if (node->kind != NOTHING)
        for (const Node *member = node->as.first; member; member = member->next)
            weight += weigh(member);
    return weight;
}

static char *write_value(char *out, int depth) {
    static const char *const keys[] = {"id", "name", "position", "tags", "description", "owner"};
    static const char *const words[] = {"true", "false", "null", "\"a plain string\"",
                                        "\"two\\nlines, \\\"quoted\\\"\""};
    int choice = depth == 0 ? 0 : depth == 4 ? 2 + random_below(4) : random_below(6);
    if (choice == 2)
        return out + sprintf(out, "%d", random_below(200000) - 100000);
    if (choice == 3)
        return out + sprintf(out, "%.4f", random_between(-180, 180));
    if (choice > 3)
        return out + sprintf(out, "%s", words[random_below(5)]);
    *out++ = "{["[choice];
    for (int i = 0, count = 1 + random_below(5); i < count; i++) {
        out += sprintf(out, "%s\n%*s", i ? "," : "", 2 * depth, "");
        if (choice == 0)
            out += sprintf(out, "\"%s\": ", keys[random_below(6)]);
        out = write_value(out, depth + 1);
    }
    *out++ = "}]"[choice];
    return out;
}

int main(void) {
    static char document[CAPACITY], strings[CAPACITY];
    char *out = document;
    for (int i = 0; i < RECORDS; i++) {
        require(out - document < CAPACITY - 65536, "the document is too long");
        *out++ = i ? ',' : '[';
        out = write_value(out, 0);
    }
    *out = ']';

    Node *nodes = allocate(CAPACITY / 2, sizeof(Node));
    for (int round = 0; round < ROUNDS; round++) {
        Parser parser = {document, nodes, strings};
        record_real(weigh(parse_value(&parser)));
    }
    return report();
}
