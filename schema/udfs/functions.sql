-- The SQL side of the Python functions. Being temporary, these hide the file's stand-ins.
create or replace temp macro wilcoxon(x, y) as py_wilcoxon(x::double[], y::double[]);

create or replace temp macro scott_knott(
    lists, design := 'blocked', alpha := 0.05, box_cox := false
) as py_scott_knott(lists::double[][], design, alpha, box_cox);

-- The two sides of every pair of a list's items, in the order in which Python tests them.
create or replace temp macro firsts(items) as
    flatten(list_transform(items, lambda item, place: repeat([item], len(items) - place)));

create or replace temp macro seconds(items) as
    flatten(list_transform(items, lambda item, place: items[place + 1:]));
