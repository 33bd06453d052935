<#-- The list of the archive's jars. The licences are those that each library's own POM declares. -->
# Java libraries

These are the libraries in `libexec/lib`. [NOTICE.md](NOTICE.md) says where their licence texts are.

| name | Maven coordinates | version | licence | home page |
|---|---|---|---|---|
<#list dependencyMap as entry>
<#assign library = entry.getKey()>
| ${(library.name!library.artifactId)?replace("\\s+", " ", "r")} | `${library.groupId}:${library.artifactId}` | ${library.version} | <#list library.licenses as licence><#if licence.url?has_content>[${licence.name}](${licence.url})<#else>${licence.name}</#if><#sep>; </#list> | ${library.url!""} |
</#list>
