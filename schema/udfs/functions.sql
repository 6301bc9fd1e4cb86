-- The SQL side of the Python functions. Being temporary, these hide the file's stand-ins.
create or replace temp macro wilcoxon(x, y) as py_wilcoxon(x::double[], y::double[]);

create or replace temp macro scott_knott(
    lists, design := 'blocked', alpha := 0.05, box_cox := false
) as py_scott_knott(lists::double[][], design, alpha, box_cox);

create or replace temp macro paired_tests(lists, rivals, test, correction, alpha)
as py_paired_tests(
    list_transform(lists, lambda errors: py_packed(errors)),
    list_transform(rivals, lambda errors: py_packed(errors)),
    test,
    correction,
    alpha
);
