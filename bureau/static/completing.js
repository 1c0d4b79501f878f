// Completes names as the user types. `data-completes` is "terms" for a query, or else the field of a lone name.

const OPEN_TERM = /(about:class|about|entity|class):\s*["“]?([^"“”<>():]*)$/i;

for (const input of document.querySelectorAll("[data-completes]")) {
  const list = Object.assign(document.createElement("ul"), { id: `names-${input.name}-${Math.random()}`, hidden: true });
  const holder = Object.assign(document.createElement("div"), { className: "completing" });
  const hadFocus = document.activeElement === input;
  list.setAttribute("role", "listbox");
  input.replaceWith(holder);
  holder.append(input, list);
  if (hadFocus || input.autofocus) input.focus();
  input.setAttribute("aria-autocomplete", "list");
  input.setAttribute("aria-controls", list.id);
  let asking = new AbortController();
  let chosen = -1;

  const show = (options) => {
    list.replaceChildren(...options);
    list.hidden = !options.length;
    choose(-1);
  };
  const choose = (number) => {
    chosen = number;
    [...list.children].forEach((option, n) => option.setAttribute("aria-selected", n === number));
    input.setAttribute("aria-activedescendant", list.children[number]?.id ?? "");
  };
  const close = () => (asking.abort(), show([]));

  input.addEventListener("input", async () => {
    asking.abort();
    asking = new AbortController();
    const isQuery = input.dataset.completes === "terms";
    const [before, after] = [input.value.slice(0, input.selectionStart), input.value.slice(input.selectionStart)];
    const term = isQuery ? OPEN_TERM.exec(before) : [input.value, input.dataset.completes, input.value];
    if (!term?.[2].trim()) return show([]);
    const query = new URLSearchParams({ field: term[1].toLowerCase(), start: term[2] });
    const names = await fetch(`${location.origin}/api/names?${query}`, { signal: asking.signal })
      .then((reply) => (reply.ok ? reply.json() : []))
      .catch(() => null);
    if (!names) return;
    show(
      names.map((name, number) => {
        const option = Object.assign(document.createElement("li"), { textContent: name.label, id: `${list.id}-${number}` });
        option.setAttribute("role", "option");
        option.addEventListener("click", () => {
          input.value = isQuery ? `${before.slice(0, term.index)}${name.term} ${after.replace(/^"?\s*/, "")}` : name.iri;
          close();
          if (!isQuery) input.form.requestSubmit();
        });
        return option;
      }),
    );
  });

  input.addEventListener("keydown", (event) => {
    if (list.hidden) return;
    const count = list.children.length;
    if (event.key === "ArrowDown") choose((chosen + 1) % count);
    else if (event.key === "ArrowUp") choose((Math.max(chosen, 0) + count - 1) % count);
    else if (event.key === "Escape") close();
    else if (event.key === "Enter" && chosen >= 0) list.children[chosen].click();
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // or the blur would come before the click
}
