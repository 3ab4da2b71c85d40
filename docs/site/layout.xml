<doxygenlayout version="1.0">
  <!-- None of Doxygen's alphabetical indexes, and a header's page opens with what it is for. -->
  <navindex>
    <tab type="mainpage" visible="yes" title=""/>
  </navindex>
  <class>
    <detaileddescription title="Purpose"/>
    <memberdecl>
      <nestedclasses visible="yes" title=""/>
      <publicattributes title=""/>
    </memberdecl>
    <memberdef>
      <inlineclasses title=""/>
      <variables title="Fields in detail"/>
    </memberdef>
  </class>
  <file>
    <detaileddescription title="Purpose"/>
    <sourcelink visible="yes"/>
    <memberdecl>
      <classes visible="yes" title=""/>
      <functions title=""/>
    </memberdecl>
    <memberdef>
      <inlineclasses title=""/>
      <typedefs title="Types"/>
      <enums title="Enumerations"/>
      <defines title="Macros"/>
      <variables title="Variables"/>
      <functions title="Functions in detail"/>
    </memberdef>
  </file>
</doxygenlayout>
